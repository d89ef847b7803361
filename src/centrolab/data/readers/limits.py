"""Size limits, which keep a wrong or hostile file from using up the machine's memory."""

from centrolab.errors import UserError

MAX_BYTES = 8 * 2**30
MAX_CELLS = 1_000_000_000
MAX_WORKBOOK_BYTES = 2 * 2**30
MAX_SHEET_CELLS = 100_000_000
MAX_COLUMNS = 100_000
MAX_LINE_LENGTH = 16 * 2**20
# Real tables pack to between a third and a thirtieth of their size. Small files may pack better.
MAX_PACKING_RATIO = 200
PACKING_RATIO_APPLIES_FROM = 256 * 2**20

_TAKE_A_SAMPLE = "Use a sample of its rows; predictions are streamed and have no such limit."


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise UserError(f"The table is over the limit of {MAX_BYTES >> 30} GiB. {_TAKE_A_SAMPLE}")


def check_cells(cells: int) -> None:
    if cells > MAX_CELLS:
        raise UserError(f"The table is over the limit of {MAX_CELLS:,} cells. {_TAKE_A_SAMPLE}")


def check_columns(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise UserError(
            f"The table has {columns:,} columns, over the limit of {MAX_COLUMNS:,}. "
            "Check that each row is on a line of its own."
        )


def check_packing(unpacked: int, packed: int) -> None:
    if unpacked > max(PACKING_RATIO_APPLIES_FROM, MAX_PACKING_RATIO * packed):
        raise UserError(
            f"The file unpacks to over {MAX_PACKING_RATIO} times its size, which is the limit. "
            "If it is a real table, save it as plain CSV."
        )


def check_workbook(unpacked: int) -> None:
    if unpacked > MAX_WORKBOOK_BYTES:
        raise UserError(
            f"The workbook unpacks to over the limit of {MAX_WORKBOOK_BYTES >> 30} GiB. "
            "Save the table as CSV or Parquet."
        )


def check_sheet(rows: int, columns: int) -> None:
    if rows * columns > MAX_SHEET_CELLS:
        raise UserError(
            f"A sheet spans {rows:,} rows and {columns:,} columns, over the limit of "
            f"{MAX_SHEET_CELLS:,} cells. Delete stray cells, or save the table as CSV."
        )
