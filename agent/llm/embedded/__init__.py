"""The local model that Kairo brings with it. `runtime` is the way in."""
