"""The HTTP service. Its modules need the extra `service`, so this one imports none of them."""
