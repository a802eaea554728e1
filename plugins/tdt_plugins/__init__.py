"""The built-in techniques. They use only the public API of `tdt`, as any other plugin must."""
