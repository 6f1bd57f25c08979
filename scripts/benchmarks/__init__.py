"""The benchmark's projects, peers and rows. No part of the installed package."""
