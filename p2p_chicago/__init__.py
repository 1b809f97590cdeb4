"""An unofficial, serverless implementation of Bruno Cathala's Tony & Tino."""

__version__ = "1.0.0"
