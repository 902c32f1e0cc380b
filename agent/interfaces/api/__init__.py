"""The REST API, a module for each feature. `urls` has every route."""
