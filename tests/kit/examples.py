"""What some built-in plugins must be given before they can be checked."""


def options_for(kind, name, folder):
    return {}
