"""The web page of `kpi serve`: routes over the other layers, and the static files that use them."""
