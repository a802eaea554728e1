"""Ready-made systems, a TOML file each."""
