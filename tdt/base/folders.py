"""Where results and data are kept between runs."""

import os
from pathlib import Path


def cache_folder() -> Path:
    """`TDT_CACHE_DIR`, or else the user's cache folder. It may not exist yet."""
    from platformdirs import user_cache_dir

    return Path(os.environ.get("TDT_CACHE_DIR") or user_cache_dir("tdt")).expanduser().absolute()
