/* The end of a game, and the outcome of a transcript: sections 3, 6 and 8 of SPEC.md.

   Every chain that a game allows is a node of one tree, which `plant` builds before the search
   begins. An entry is known by the chain that ends in it, which is what its hash stands for. */

/* A seat, or a result. The other seat is Bob's if he is honest, and else Mal's. */
#define ANN   0
#define OTHER 1
#define DRAW  2
#define NONE  3
#define WORTH(result, seat) ((result) == (seat) -> 2 : ((result) == DRAW -> 1 : 0))
#define RICHER(gap) ((gap) > 0 -> ANN : ((gap) < 0 -> OTHER : DRAW))

/* An entry is one of two moves, or it gives up. A last placement and a close are always A. */
#define A      0
#define B      1
#define RESIGN 2
#define CLAIM  3

/* The game: a placement that settles one racket, the last card, perhaps the other's reply to it,
   and the last placement, which settles the other racket as the card and the reply decided.
   The 24 games differ in who places, in whether there is a reply, and in Ann's lead. */
mtype = { PLACE, CARD, REPLY, LAST_TILE, CLOSE };
byte game;
#define FIRST   (game & 1)
#define LAST    (game & 2 -> FIRST : 1 - FIRST)
#define REPLIES (game & 4)
#define LEAD    (game < 8 -> 0 : (game < 16 -> 1 : -1))

#define START 1  /* the chain before the first placement; 0 is no chain */
#define NODES 130
#define ALL   (24 * NODES)
hidden byte nodes[24], parents[ALL], lengths[ALL], kinds[ALL], turns[ALL], stages[ALL], boards[ALL],
            quitters[ALL], closers[ALL], children[ALL * 4], cuts[ALL * 8], latest[ALL * 2];
hidden short gaps[ALL], swings[ALL];
#define ROW(c)          (game * NODES + (c))
#define PARENT(c)       parents[ROW(c)]
#define LENGTH(c)       lengths[ROW(c)]
#define KIND(c)         kinds[ROW(c)]
#define TURN(c)         turns[ROW(c)]
#define STAGE(c)        stages[ROW(c)]
#define GAP(c)          gaps[ROW(c)]     /* Ann's money less the other's, in rackets */
#define SWING(c)        swings[ROW(c)]   /* what the last placement will add to that */
#define BOARD(c)        boards[ROW(c)]   /* the result by a lead or by the last placement */
#define QUITTER(c)      quitters[ROW(c)]
#define CLOSERS(c)      closers[ROW(c)]
#define CHILD(c, kind)  children[ROW(c) * 4 + (kind)]
#define CUT(c, length)  cuts[ROW(c) * 8 + (length)]
#define LATEST(c, seat) latest[ROW(c) * 2 + (seat)]  /* cut just after that seat's last entry */
#define AUTHOR(c)       TURN(PARENT(c))
#define CLOSED(c, seat) (CLOSERS(c) >> (seat) & 1)
#define BOTH_CLOSED(c)  (CLOSERS(c) == 3)
#define EXTENDS(c, part) (CUT(c, LENGTH(part)) == (part))
#define FORKED(c, d)    (!EXTENDS(c, d) && !EXTENDS(d, c))

/* A transcript is an integer. Evidence is an offence of Mal's, known by the chain that shows it.
   Strays are sound entries past a damaged one: those of the chain STRAYS, from length FROM on. */
#define CHAIN(t)      ((t) & 255)
#define EVIDENCE(t)   ((t) >> 8 & 255)
#define STRAYS(t)     ((t) >> 16 & 255)
#define FROM(t)       ((t) >> 24 & 7)
#define NOTE(seat)    (1 << 27 + (seat))
#define NOTES         (3 << 27)
#define CHAIN_BITS    255
#define EVIDENCE_BITS (255 << 8)
#define STRAY_BITS    (2047 << 16)

#define OFFENCE(t)        (EVIDENCE(t) && EXTENDS(CHAIN(t), EVIDENCE(t)))
#define STANDING(t, seat) ((t) & NOTE(seat) && QUITTER(CHAIN(t)) != (seat) && \
                           !(CLOSED(CHAIN(t), 1 - (seat)) && GUARD(void_note)))
#define RESIGNED(t, seat) (QUITTER(CHAIN(t)) == (seat) || STANDING(t, seat))

/* A hidden variable is no part of a state, so it carries nothing out of a d_step. */
hidden byte result, resigners, node, child, kind, i, split;

inline judge(t) {
  resigners = (RESIGNED(t, ANN) -> 1 : 0) + (RESIGNED(t, OTHER) -> 2 : 0);
  if
  :: !GUARD(resignation_first) && STAGE(CHAIN(t)) == CLOSE && QUITTER(CHAIN(t)) == NONE -> resigners = 0
  :: else
  fi;
  result = (OFFENCE(t) -> ANN :
           (resigners == 3 -> DRAW : (resigners == 2 -> ANN : (resigners == 1 -> OTHER : BOARD(CHAIN(t))))))
}

/* Sets `split` to the length at which two chains first differ. */
inline part(c, d) {
  split = 1;
  do
  :: split < 7 && CUT(c, split) == CUT(d, split) -> split++
  :: else -> break
  od;
  skip
}

inline follow_the_rules() {
  if
  :: STAGE(node) == CLOSE ->
     CLOSERS(child) = CLOSERS(node) | 1 << TURN(node);
     TURN(child) = (BOTH_CLOSED(child) -> NONE : 1 - TURN(node))
  :: STAGE(node) != CLOSE && kind >= RESIGN ->
     QUITTER(child) = (kind == RESIGN -> TURN(node) : 1 - TURN(node))
  :: else ->
     if
     :: STAGE(node) == PLACE ->
        GAP(child) = GAP(node) + (kind == A -> 1 : -1);
        STAGE(child) = CARD;
        TURN(child) = LAST
     :: STAGE(node) == CARD ->
        SWING(child) = (kind == A -> 1 : -1);
        STAGE(child) = (REPLIES -> REPLY : LAST_TILE);
        TURN(child) = (REPLIES -> 1 - LAST : LAST)
     :: STAGE(node) == REPLY ->
        SWING(child) = (kind == A -> SWING(node) : -SWING(node));
        STAGE(child) = LAST_TILE
     :: STAGE(node) == LAST_TILE -> GAP(child) = GAP(node) + SWING(node)
     fi;
     if
     :: STAGE(child) == CLOSE || GAP(child) * GAP(child) > (GUARD(strict_lead) -> 1 : 0) ->
        BOARD(child) = RICHER(GAP(child))
     :: STAGE(child) == LAST_TILE && GUARD(forced_tile) || STAGE(child) == REPLY && !GUARD(reply_first) ->
        BOARD(child) = RICHER(GAP(child) + SWING(child))
     :: else -> BOARD(child) = NONE
     fi
  fi
}

inline branch() {
  nodes[game]++;
  child = nodes[game];
  CHILD(node, kind) = child;
  PARENT(child) = node;
  KIND(child) = kind;
  LENGTH(child) = LENGTH(node) + 1;
  for (i : 0 .. 6) { CUT(child, i) = CUT(node, i) };
  CUT(child, LENGTH(child)) = child;
  LATEST(child, TURN(node)) = child;
  LATEST(child, 1 - TURN(node)) = LATEST(node, 1 - TURN(node));
  GAP(child) = GAP(node);
  SWING(child) = SWING(node);
  BOARD(child) = BOARD(node);
  QUITTER(child) = QUITTER(node);
  STAGE(child) = CLOSE;
  TURN(child) = 1 - TURN(node);
  follow_the_rules()
}

inline plant() {
  for (game : 0 .. 23) {
    nodes[game] = START;
    CUT(START, 0) = START;
    LATEST(START, ANN) = START;
    LATEST(START, OTHER) = START;
    STAGE(START) = (SHORT -> CARD : PLACE);
    TURN(START) = (SHORT -> LAST : FIRST);
    GAP(START) = LEAD;
    BOARD(START) = NONE;
    QUITTER(START) = NONE;
    for (node : START .. nodes[game]) {
      for (kind : A .. (RESIGNING -> CLAIM : B)) {
        if
        :: TURN(node) != NONE && (kind == A || STAGE(node) != CLOSE && (kind != B || STAGE(node) != LAST_TILE)) ->
           branch()
        :: else
        fi
      }
    }
  };
  game = 0
}
