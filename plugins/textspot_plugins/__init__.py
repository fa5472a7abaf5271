"""The built-in stages. They use only the public API, and register like any other package's."""
