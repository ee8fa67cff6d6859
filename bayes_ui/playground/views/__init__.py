"""The playground's markup and figures. Each `*_view` module is one tab."""
