"""Draw hyperplanes by the weight exp(-cost). No bound rests on anything here."""
