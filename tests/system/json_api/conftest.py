from api.conftest import nothing_is_made, service  # noqa: F401
