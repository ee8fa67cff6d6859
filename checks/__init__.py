"""Slow checks of each way to ship the app. Run them with `make check-shipping`."""
