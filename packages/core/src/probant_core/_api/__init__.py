"""The calls of the library, which take what a person would write and hand it to the layers below."""
