"""A sheet's files. Plots load lazily, since matplotlib takes longer to load than a table takes to print."""

from pathlib import Path

from pcbbench.files import write_bytes
from pcbbench.reporting.formats import as_csv, csv_text
from pcbbench.reporting.leakage import Leakage
from pcbbench.reporting.sheet import Sheet
lazy from pcbbench.reporting.plots.leakage import leakage_plot
lazy from pcbbench.reporting.plots.style import save
lazy from pcbbench.reporting.plots.table import table_plot

LEAKAGE_CSV = "leakage.csv"


def csv_files(sheet: Sheet, folder: Path) -> dict[Path, str]:
    path = sheet.csv_path(folder)
    effects = {path.with_stem(f"{path.stem}-effects"): csv_text(sheet.effects)} if sheet.table.is_factorial else {}
    return {path: as_csv([sheet]), **effects}


def save_csv(sheet: Sheet, folder: Path) -> None:
    for path, text in csv_files(sheet, folder).items():
        if not path.exists() or path.read_bytes() != text.encode():
            write_bytes(path, text.encode())


def save_leakage(leakage: Leakage, folder: Path) -> None:
    write_bytes(folder / LEAKAGE_CSV, leakage.as_csv().encode())
    save(leakage_plot(leakage), (folder / LEAKAGE_CSV).with_suffix(""))


def save_plot(sheet: Sheet, folder: Path) -> None:
    save(table_plot(sheet), sheet.csv_path(folder).with_suffix(""))


def refresh_files(sheet: Sheet, folder: Path) -> None:
    """Bring the CSV and its plot up to date."""
    save_csv(sheet, folder)
    csv = sheet.csv_path(folder)
    plot = csv.with_suffix(".png")
    if not plot.exists() or plot.stat().st_mtime_ns < csv.stat().st_mtime_ns:
        save_plot(sheet, folder)
