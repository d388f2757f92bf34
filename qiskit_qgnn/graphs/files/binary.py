"""Say what a binary file is, and how to get its graph out."""

import io
import zipfile

_EXPORT = "export it as CSV"
_KINDS = {
    b"\x93NUMPY": "a NumPy .npy array; in Python, pass numpy.load(path) to solve, or save it with numpy.savetxt",
    b"MATLAB": "a MATLAB .mat file; in Python, pass the matrix from scipy.io.loadmat(path) to solve",
    b"\x89HDF": f"an HDF5 file; {_EXPORT}",
    b"PAR1": "a Parquet table; in Python, pass pandas.read_parquet(path) to solve",
    b"ARROW1": "an Arrow table; in Python, pass pandas.read_feather(path) to solve",
    b"SQLite format": f"a SQLite database; {_EXPORT}",
    b"\xd0\xcf\x11\xe0": f"an Excel or other Office file; {_EXPORT}",
    b"RDX": "an R data file; export it with write.csv",
    b"X\n\0\0": "an R .rds file; export it with write.csv",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard; unpack it first",
    b"7z\xbc\xaf": "a 7-Zip archive; unpack it first",
    b"Rar!\x1a": "a RAR archive; unpack it first",
    b"%PDF-": "a PDF document, not a graph",
    b"\x89PNG": "a PNG picture, not a graph",
    b"\xff\xd8\xff": "a JPEG picture, not a graph",
    **{
        bytes(
            [0x80, protocol]
        ): "a Python pickle, which can run code; if you trust it, load it and pass the graph"
        for protocol in range(2, 6)
    },
}
_ARCHIVE_MEMBERS = {
    "workbook.xml": f"an Excel workbook; {_EXPORT}",
    "content.xml": f"an OpenDocument file; {_EXPORT}",
    ".npy": "a NumPy .npz archive; in Python, pass the matrix from numpy.load or scipy.sparse.load_npz to solve",
    "data.pkl": "a PyTorch file; load it, and save its edges as CSV",
}


def describe_binary(data: bytes) -> str | None:
    """What the file is, if it is of a known binary kind that holds no graph text."""
    if data[257:262] == b"ustar":
        return "a tar archive; unpack it first"
    if data.startswith(b"PK\x03\x04") and zipfile.is_zipfile(io.BytesIO(data)):
        names = zipfile.ZipFile(io.BytesIO(data)).namelist()
        return next(
            (kind for end, kind in _ARCHIVE_MEMBERS.items() if any(n.endswith(end) for n in names)), None
        )
    is_text = data[:512].isascii() and b"\0" not in data[:512]  # a label may start as a signature does
    known = (kind for start, kind in _KINDS.items() if data.startswith(start))
    return None if is_text and not data.startswith(b"%PDF-") else next(known, None)
