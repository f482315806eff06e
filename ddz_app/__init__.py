"""What a person touches: the `ddz` command and the web table."""
