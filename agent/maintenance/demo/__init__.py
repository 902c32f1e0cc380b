"""A sample persona, made by the real engine and a scripted model. `building.add_demo` is the way in."""
