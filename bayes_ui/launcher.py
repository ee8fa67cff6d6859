"""The `bayes-explorer` command: `streamlit run` on the app, with the caller's flags."""

import os
import sys
import tomllib
from functools import cache
from pathlib import Path

from streamlit import config, net_util
from streamlit.web import cli

ADDRESS_VARIABLE = "STREAMLIT_SERVER_ADDRESS"


def main() -> None:
    package_directory = Path(__file__).parent
    installed_script = package_directory / "site" / "app.py"
    script = installed_script if installed_script.exists() else package_directory.parent / "app.py"

    # Default to loopback, where Streamlit would listen on every interface. A flag overrides this.
    config_paths = [
        *config.get_config_files("config.toml"),
        f"{script.parent}/.streamlit/config.toml",
    ]
    if not os.environ.get(ADDRESS_VARIABLE) and not any(map(_has_address_setting, config_paths)):
        os.environ[ADDRESS_VARIABLE] = "127.0.0.1"
    # Streamlit would ask a website for this machine's public address: when it starts headless on
    # every interface, and when a socket comes from an origin that it does not know.
    net_util.get_external_ip = cache(lambda: None)
    cli.main(["run", str(script), *sys.argv[1:]], prog_name="streamlit")


def _has_address_setting(config_path: str) -> bool:
    """Parse the file here: after Streamlit has loaded its config, a flag triggers a warning."""
    try:
        settings = tomllib.loads(Path(config_path).read_text(encoding="utf-8"))
        return "address" in settings.get("server", {})
    except OSError, tomllib.TOMLDecodeError:  # absent, or broken, which Streamlit reports
        return False


if __name__ == "__main__":
    main()
