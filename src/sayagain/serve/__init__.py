"""The server: HTTP, WebSocket, Wyoming, Vosk's protocol, telephones and the workbench."""
