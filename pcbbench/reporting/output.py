"""A sheet's files."""

from pathlib import Path

from pcbbench.files import write_bytes
from pcbbench.reporting.formats import as_csv
from pcbbench.reporting.sheet import Sheet


def save_csv(sheet: Sheet, folder: Path) -> None:
    path, content = sheet.csv_path(folder), as_csv([sheet]).encode()
    if not path.exists() or path.read_bytes() != content:
        write_bytes(path, content)


def save_plot(sheet: Sheet, folder: Path) -> None:
    from pcbbench.reporting.plots.style import save  # matplotlib takes longer to load than a table takes to print
    from pcbbench.reporting.plots.table import table_plot

    save(table_plot(sheet), sheet.csv_path(folder).with_suffix(""))


def refresh_files(sheet: Sheet, folder: Path) -> None:
    """Bring the CSV and its plot up to date."""
    save_csv(sheet, folder)
    csv = sheet.csv_path(folder)
    plot = csv.with_suffix(".png")
    if not plot.exists() or plot.stat().st_mtime_ns < csv.stat().st_mtime_ns:
        save_plot(sheet, folder)
