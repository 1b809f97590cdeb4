/* The end of a game, and the outcome of a transcript: sections 3, 6 and 8 of SPEC.md. */

/* A seat, or a result. A higher result is better for Ann. */
#define ANN   1
#define DRAW  0
#define MAL   (-1)
#define NONE  (-2)

/* An entry is one of two moves, or of two closes; or it gives up. */
#define A      1
#define B      2
#define RESIGN 3
#define CLAIM  4

/* A transcript is an integer: three bits an entry, then these three records. An entry is known
   by the chain that leads to it, which is what its hash stands for. */
#define ANN_NOTE (1 << 18)
#define MAL_NOTE (1 << 19)
#define EVIDENCE (1 << 20)
#define AT(t, i)  (((t) >> 3 * (i)) & 7)
#define CUT(t, i) ((t) & ((1 << 3 * (i)) - 1))
#define CHAIN(t)  CUT(t, 6)

#define RICHER(gap) ((gap) > 0 -> ANN : ((gap) < 0 -> MAL : DRAW))

/* The game: a placement that settles one racket, the last card, perhaps the other's reply to it,
   and the last placement, which settles the other racket as the card and the reply decided. */
mtype = { PLACE, CARD, REPLY, LAST_TILE, OVER };
short first, last;  /* who makes the two placements */
short start;        /* Ann's money less Mal's, in rackets */
bool replies;       /* whether the card calls for a reaction or a cut */

/* What `replay` finds. */
byte n, closes;     /* entries, and how many of them close */
mtype stage;
short turn, gap, swing, quitter;
int own;            /* all that Ann signed: the chain up to her last entry, and her note */
byte heard;         /* how many entries there are up to Mal's last */
short board;        /* the result by a lead or by the last placement */
short early;        /* the first such result that the chain went through */
short outcome;      /* section 8 */
short assured;      /* what Ann's program shows her */

inline replay(t) {
  n = 0; closes = 0; stage = PLACE; turn = first; gap = start; swing = 0; quitter = NONE;
  own = t & ANN_NOTE; heard = 0; board = NONE; early = NONE;
  do
  :: n == 6 || AT(t, n) == 0 -> break
  :: else ->
     own = (turn == ANN -> CUT(t, n + 1) | t & ANN_NOTE : own);
     heard = (turn == MAL -> n + 1 : heard);
     if
     :: stage == OVER -> closes++; turn = (closes == 2 -> NONE : -turn)
     :: stage != OVER && AT(t, n) >= RESIGN ->
        quitter = (AT(t, n) == RESIGN -> turn : -turn); stage = OVER; turn = -turn
     :: else ->
        if
        :: stage == PLACE -> gap = gap + (AT(t, n) == A -> 1 : -1); stage = CARD; turn = last
        :: stage == CARD ->
           swing = (AT(t, n) == A -> 1 : -1);
           stage = (replies -> REPLY : LAST_TILE); turn = (replies -> -last : last)
        :: stage == REPLY -> swing = (AT(t, n) == A -> swing : -swing); stage = LAST_TILE; turn = last
        :: stage == LAST_TILE -> gap = gap + swing; stage = OVER; turn = -last
        fi;
        if
        :: stage == OVER -> board = RICHER(gap)
        :: stage != OVER && gap * gap > (GUARD(strict_lead) -> 1 : 0) -> board = RICHER(gap)
        :: else ->
           board = (stage == LAST_TILE && GUARD(forced_tile) || stage == REPLY && !GUARD(reply_first)
                    -> RICHER(gap + swing) : NONE)
        fi;
        early = (early == NONE -> board : early)
     fi;
     n++
  od;

  if
  :: t & EVIDENCE -> outcome = ANN
  :: else ->
     outcome = (quitter != NONE -> -quitter :
               (stage == OVER -> board :
               ((t & (ANN_NOTE | MAL_NOTE)) == ANN_NOTE -> MAL :
               ((t & (ANN_NOTE | MAL_NOTE)) == MAL_NOTE -> ANN : board))))
  fi;

#define MAL_CAN_FINISH (last == MAL && (stage == LAST_TILE || !replies && turn == MAL))
  assured = (t & EVIDENCE || stage == OVER || outcome == MAL -> outcome :
            (t & ANN_NOTE && GUARD(own_note) -> NONE :
            ((t & (ANN_NOTE | MAL_NOTE)) == MAL_NOTE && MAL_CAN_FINISH && GUARD(open_note)
             -> (board == MAL -> NONE : board) : outcome)))
}
