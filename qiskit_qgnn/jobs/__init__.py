"""The journal, the budget and the report of a run. Nothing here knows a vendor."""
