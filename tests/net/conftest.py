from tests.net.parts import close_the_links_that_were_taken  # noqa: F401
