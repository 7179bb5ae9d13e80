"""How the installation is doing: figures, alerts, notices and checks."""
