"""An adapter for each peer."""
