"""A reproducible benchmark for PCB defect detection."""

from pcbbench.environment import configure_libraries

configure_libraries()
