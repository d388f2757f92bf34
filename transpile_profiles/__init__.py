"""The transpile profiles that ship, one TOML file for each device family."""
