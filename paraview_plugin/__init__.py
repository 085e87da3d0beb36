"""The ParaView filter, its installer and its batch scripts."""
