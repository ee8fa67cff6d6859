"""What both pages share: the request protocol, the reducer, the URL codec and form fields."""
