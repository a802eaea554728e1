"""Named entities: recognisers that mark tokens, and the filters that read those marks."""
