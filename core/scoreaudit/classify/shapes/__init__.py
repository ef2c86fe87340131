"""The shapes of successful replies, one module an API. `registry` lists them."""
