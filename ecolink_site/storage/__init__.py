"""The data folder and its database: creating, migrating, backing up and restoring."""
