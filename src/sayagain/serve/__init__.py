"""Dialogs by telephone, and what is known of the calls over HTTP."""
