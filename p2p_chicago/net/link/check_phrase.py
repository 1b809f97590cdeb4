"""The check phrase: six words that two players read to each other."""

# Each word is spelt alike in English and French, with no accent.
_WORDS = """
album alibi alphabet ambulance animal aquarium atlas avalanche
badge banjo barbecue bingo biscuit bison bonus boomerang
bravo budget bungalow cactus camping canal canyon caramel
casino champion clown cobra cocktail concert corridor crocodile
cube dessert diesel domino dragon expert festival film
football fruit garage gazelle golf guide hamster harmonica
hibiscus hockey horizon igloo iris jaguar jazz judo
jungle kayak ketchup kimono kiwi koala laser lion
lotus machine marathon mascara menu message microscope minute
moustache muscle ninja oasis olive orange origami panda
papyrus parachute parking photo piano pigeon pirate pizza
podium poker puzzle python quiz radar radio robot
rugby safari sandwich sardine satellite sauna saxophone scorpion
signal silence sofa sport sushi tango taxi tennis
ticket toboggan train trombone tsunami tunnel uranium vampire
village virus volume wagon whisky yoga zigzag zoo
"""
WORDS = tuple(_WORDS.split())
PHRASE_WORDS = 6


def check_phrase(seed: bytes) -> str:
    """Pick a word by seven bits of each of the first six bytes, which makes 42 bits."""
    return " ".join(WORDS[byte % len(WORDS)] for byte in seed[:PHRASE_WORDS])
