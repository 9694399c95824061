"""Dialogs carried as sound: by AudioSocket, by SIP, or in the room."""
