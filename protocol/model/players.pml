/* Ann follows section 9 of SPEC.md. Mal is the other player, the network and the source of every
   copy: she signs anything with her own key, and withholds or replays anything of Ann's.

   -DWITHOUT=guard takes one guard out, and -DONLY=promise checks one promise.
   -DBACKUPS=1 lets Ann restore an old backup of all her files. */

mtype = { nothing, everything, Ann, Mal, a, b, resign, claim, won, drawn,
          /* promises */ signs_once, earned, stands, forced_loss, reopens,
          /* guards */ mark, mark_chain, mark_entries, mark_note, mark_before_send, catch_up, honest_peer,
          signed_claim, strict_lead, reply_first, forced_tile, keep_win, open_note, own_note };
#ifndef WITHOUT
#define WITHOUT nothing
#endif
#ifndef ONLY
#define ONLY everything
#endif
#ifndef BACKUPS
#define BACKUPS 0
#endif
#define GUARD(name) (WITHOUT != name)
#define PROMISE(name, holds) assert(ONLY != everything && ONLY != name || (holds))

#include "game.pml"

bool running = true;
int memory, journal;  /* Ann's transcript: in her program, and synced on her disk */
int signed_mark;      /* `own` of it, in her side file. Of the entries before `heard`, only a hash is there. */
bool replaced;        /* the journal is a copy, and not an honest one */
byte head;            /* how many entries Mal said that she holds */
int sent;             /* `own` of it, as far as Mal has seen */
bool resigned;        /* whether she has ever signed a note */
short shown = NONE;   /* the best win or draw that Ann has been shown */
int copy;             /* a transcript that Mal is making */
byte k;

#define NEW_MARK (own | signed_mark & ANN_NOTE)
#define MARKED (signed_mark == NEW_MARK)
#define SAVED (journal == memory && MARKED)
#define LENGTH(t) ((CHAIN(t) > 0) + (CHAIN(t) > 7) + (CHAIN(t) > 63) + \
                   (CHAIN(t) > 511) + (CHAIN(t) > 4095) + (CHAIN(t) > 32767))
#define EXTENDS(t, part) (CUT(t, LENGTH(part)) == CHAIN(part))
#define REPLAYABLE(t) (n < LENGTH(sent) && CHAIN(t) == CUT(sent, n))
/* After a backup Ann is safe only if Mal hands back the game as it was played. */
#define HONEST_PEER (BACKUPS && GUARD(honest_peer))
#define MAL_IS_FREE (!HONEST_PEER || n >= LENGTH(sent))

inline add(t, entry) { t = t | entry << 3 * n; say(entry) }

inline say(entry) {
  printf("  entry %d, %e: %e, %e\n", n, stage, (turn == ANN -> Ann : Mal),
         (entry == A -> a : (entry == B -> b : (entry == RESIGN -> resign : claim))))
}

/* Any next entry that Mal can put after t, which has just been replayed. It blocks if there is none. */
inline extend(t) {
  if
  :: REPLAYABLE(t) -> add(t, AT(sent, n))
  :: turn == MAL && MAL_IS_FREE -> add(t, A)
  :: turn == MAL && MAL_IS_FREE && stage != LAST_TILE && stage != OVER -> add(t, B)
  :: turn == MAL && MAL_IS_FREE && stage != OVER -> add(t, RESIGN)
  :: turn == MAL && MAL_IS_FREE && stage != OVER && (sent & ANN_NOTE || !GUARD(signed_claim)) -> add(t, CLAIM)
  fi
}

/* Any transcript that Mal can make. */
inline forge() {
  printf("Mal makes a copy:\n");
  do
  :: d_step { replay(copy) };
     if
     :: extend(copy)
     :: break
     fi
  od;
  if :: skip :: copy = copy | MAL_NOTE; printf("with Mal's note\n") fi;
  if :: skip :: sent & ANN_NOTE -> copy = copy | ANN_NOTE; printf("with Ann's note\n") fi
}

/* A third party verifies Mal's copy, and then that copy beside Ann's journal. */
inline verify() {
  printf("it is verified\n");
  replay(copy);
  PROMISE(earned, outcome != MAL || resigned || quitter == NONE && board == MAL);
  PROMISE(earned, early == NONE || board == early);
  if
  :: EXTENDS(copy, journal) || EXTENDS(journal, copy) -> copy = copy | journal; replay(copy)
  :: else ->  /* whoever wrote the entry at which they part forfeits */
     do :: AT(copy, k) == AT(journal, k) -> k++ :: else -> break od;
     copy = CUT(copy, k); k = 0; replay(copy); outcome = -turn;
     PROMISE(earned, outcome != MAL)
  fi;
  PROMISE(stands, outcome >= shown)
}

active proctype game() {
  atomic {
    if :: first = ANN :: first = MAL fi;
    if :: last = ANN :: last = MAL fi;
    if :: start = -1 :: start = 0 :: start = 1 fi;
    if :: replies = true :: replies = false fi;
    printf("Ann's lead is %d\n", start);
    d_step { replay(memory) }
  };
  do
  :: atomic {
     if
     /* Ann signs. */
     :: running && SAVED && turn == ANN && !(memory & EVIDENCE) && (n >= head || !GUARD(catch_up)) ->
        if
        :: stage != OVER && memory & MAL_NOTE -> add(memory, CLAIM)
        :: stage != OVER && (memory & (ANN_NOTE | MAL_NOTE)) == ANN_NOTE -> add(memory, RESIGN)
        :: else -> if :: add(memory, A) :: stage != LAST_TILE -> add(memory, B) fi
        fi
     :: running && SAVED && stage != OVER && memory == CHAIN(memory) && (assured != ANN || !GUARD(keep_win)) ->
        memory = memory | ANN_NOTE; resigned = true; printf("Ann resigns\n");
        shown = (shown == DRAW -> NONE : shown)  /* a draw is hers to give away */

     /* She syncs, marks and sends, and can crash between any two. */
     :: running && journal != memory -> journal = memory; printf("Ann syncs\n")
     :: running && !MARKED && journal == memory -> signed_mark = NEW_MARK; printf("Ann marks\n")
     :: running && journal == memory && (sent | own) != sent && (MARKED || !GUARD(mark_before_send)) ->
        printf("Ann sends\n");
        PROMISE(signs_once, EXTENDS(own, sent) || EXTENDS(sent, own));
        sent = sent | (EXTENDS(own, sent) -> own : own & ANN_NOTE)  /* of two branches, Mal keeps the first */
     :: running -> running = false; memory = journal; head = 0; printf("Ann stops\n")

     /* She opens the game again, if the journal leads up to the mark, which then completes it. */
     :: !running ->
        d_step {
          replay(signed_mark);
          memory = memory | (GUARD(mark) && GUARD(mark_entries) && EXTENDS(signed_mark, journal) &&
                             LENGTH(journal) >= heard -> CHAIN(signed_mark) : 0);
          replay(memory);
          memory = memory | (GUARD(mark) && GUARD(mark_note) && stage != OVER -> signed_mark & ANN_NOTE : 0)
        };
        if
        :: !GUARD(mark) || (GUARD(mark_chain) -> EXTENDS(memory, signed_mark) : n >= LENGTH(signed_mark)) ->
           running = true; replaced = false; printf("Ann resumes\n");
           head = (HONEST_PEER -> LENGTH(sent) : 0)  /* a liar's best count is none */
        :: else -> memory = journal; printf("Ann's journal is refused\n"); PROMISE(reopens, replaced)
        fi

     /* Mal sends a record. */
     :: running && SAVED && turn != NONE && !(memory & EVIDENCE) ->
        if
        :: extend(memory)
        :: stage != OVER -> memory = memory | MAL_NOTE; printf("Mal resigns\n")
        :: memory = memory | EVIDENCE; printf("Mal signs an offence\n")
        fi;
        journal = memory

     /* Ann's journal is replaced by Mal's copy. What only her own proved is lost, unless she has closed. */
     :: !running && !replaced ->
        d_step { replay(signed_mark) };
        shown = (closes > 0 && !(journal & EVIDENCE) -> shown : NONE);
        forge();
        d_step { replay(journal); replaced = !EXTENDS(journal, copy) || LENGTH(copy) < heard };
        journal = copy; memory = copy; printf("it replaces Ann's journal\n")
     :: !running && !replaced && BACKUPS ->
        do :: k < n -> k++ :: break od;
        journal = CUT(journal, k); memory = journal; printf("Ann restores a backup of %d entries\n", k);
        d_step { replay(journal); signed_mark = own; k = 0 }

     :: running && SAVED && (sent | own) == sent -> forge(); d_step { verify() }
     fi;

     /* Ann looks at her list of games. */
     d_step {
       copy = 0; replay(memory);
       if
       :: running && SAVED && !BACKUPS ->
          PROMISE(stands, assured >= shown);
          PROMISE(forced_loss, !(stage == LAST_TILE && gap + swing > 0) || resigned || assured == ANN);
          if
          :: assured >= DRAW && assured > shown ->
             shown = assured; printf("Ann is shown: %e\n", (shown == ANN -> won : drawn))
          :: else
          fi
       :: else
       fi
     }
  }
  od
}
