"""The user-facing programs: the `ddz` command, the web table and the move service."""
