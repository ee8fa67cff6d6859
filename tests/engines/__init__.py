"""The app in Firefox and in WebKit, Safari's engine, through Selenium."""
