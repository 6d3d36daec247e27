"""The registry's entries, with what each source leaves open and we decided."""
