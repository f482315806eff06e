"""The web server: the Dou Dizhu table and the penalty shoot-out."""
