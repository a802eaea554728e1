"""A working component of each kind, which `tdt plugins new` copies under the new name."""
