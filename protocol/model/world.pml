/* All that can happen to Ann, and to her opponent. Spin starts from this file.

   -DCHEAT=1       the opponent is Mal, and not honest Bob
   -DGAMES=n       the first n of the 24 games
   -DSHORT=1       a game begins at its last card
   -DRESIGNING=0   nobody resigns
   -DCOPIES=n      how often files pass between Ann's two devices; BOB_COPIES is the same for Bob
   -DDAMAGE=n      how often one of Ann's files is damaged, cut short, or replaced by Mal's copy
   -DCRASHES=n     how often Ann's program dies between its two writes
   -DRESTS=1       also checks that two honest programs, left alone, come to rest
   -DWITHOUT=name  takes out one guard or condition, and -DONLY=name checks one promise */

#ifndef CHEAT
#define CHEAT 0
#endif
#ifndef GAMES
#define GAMES 2
#endif
#ifndef SHORT
#define SHORT 0
#endif
#ifndef RESIGNING
#define RESIGNING 1
#endif
#ifndef COPIES
#define COPIES 0
#endif
#ifndef BOB_COPIES
#define BOB_COPIES 0
#endif
#ifndef DAMAGE
#define DAMAGE 0
#endif
#ifndef CRASHES
#define CRASHES 0
#endif
#ifndef RESTS
#define RESTS 0
#endif
#ifndef WITHOUT
#define WITHOUT nothing
#endif
#ifndef ONLY
#define ONLY everything
#endif

mtype = { nothing, everything, Ann, Ann2, Bob, Bob2, Mal, a, b, resign, claim, win, draw,
          /* promises */
          no_forfeit, earned, confirmed, stands, forced, kept, agree, final,
          /* guards */
          strict_lead, reply_first, forced_tile, signed_claim, loser_signed, resignation_first, void_note,
          keep_win, stay_open, late_note, notes_first, compare_lists, compare_later, keep_list, hand_back,
          yield, stay_closed, write_first, twice, mend, step_over, merge_files, twin_first, no_blame,
          prefer_evidence, prefer_closed, prefer_answered, start_again, gap, own_gap, rejoin,
          /* conditions */
          handed_back, no_stale_file, one_file_left, no_stale_note, no_stale_move, no_stale_close,
          one_went_back, one_can_yield };
#define GUARD(name) (WITHOUT != name)
#define CONDITION(name) (WITHOUT != name)
#define PROMISE(name, holds) assert(ONLY != everything && ONLY != name || (holds))
#define SEAT(seat) (seat == ANN -> Ann : (CHEAT -> Mal : Bob))
#define NAME(device) (device == 0 -> Ann : (device == 1 -> Ann2 : (device == 2 -> Bob : Bob2)))

#include "game.pml"
#include "client.pml"
#include "promises.pml"

byte copies_left[2], damage_left = DAMAGE, crashes_left = CRASHES;

/* What was chosen for this step. */
mtype = { sign, give_up, receive, open, offend, dial };
mtype step, type;
byte value, files;
hidden int before;

/* The last step was the programs' own work, and not a player's whim, a fault or a dropped link. */
bool busy;
#if RESTS
ltl rests { [] <> !busy }
#endif

inline say(x) {
  printf("entry %d, %e: %e", LENGTH(x), STAGE(PARENT(x)),
         (KIND(x) == A -> a : (KIND(x) == B -> b : (KIND(x) == RESIGN -> resign : claim))))
}

/* Adds to the chain `value` any entry that Mal can sign or replay. It blocks if there is none. */
#define TRY(kind) CHILD(value, kind) && CAN_MAKE(CHILD(value, kind)) -> value = CHILD(value, kind)
inline extend() {
  if
  :: TRY(A)
  :: TRY(B)
  :: TRY(RESIGN)
  :: TRY(CLAIM)
  fi
}

inline forge() {
  value = START;
  do
  :: extend()
  :: break
  od;
  skip
}

/* Mal links at any time. A list that names nothing gets her all that any other lie would;
   or she lists a chain up to an entry of Ann's. She then sends any record that she can make. */
inline mal_sends() {
  value = START;
  if
  :: !ON_LINK -> type = head
  :: exposed && !ON_LINK -> type = head; forge(); value = LATEST(value, ANN)
  :: ON_LINK ->
     if
     :: RESIGNING -> type = note; value = OTHER
     :: knows_note -> type = note; value = ANN
     :: step = offend
     :: type = entry;
        value = OURS;
        do
        :: value != START -> value = PARENT(value)
        :: break
        od;
        if
        :: extend()
        :: else -> step = 0
        fi
     fi
  fi
}

inline mal_links() {
  hang_up();
  linked = true;
  ends[ANN] = here;
  withholds = !exposed;
  for (node : START .. nodes[game]) { withholds = withholds || KNOWN(node) && !EXTENDS(value, node) };
  printf("Mal links to %e, and lists %d entries\n", NAME(here), LENGTH(value))
}

inline deliver() {
#if CHEAT
  if :: type == head -> mal_links() :: else fi;
#else
  inbox[ME] ? type, value;
#endif
  printf("%e receives ", NAME(here));
  if
  :: type == head -> printf("the list\n"); take_head(value)
  :: type == note -> printf("%e's note\n", SEAT(value)); take_note(value)
  :: type == entry -> say(value); printf("\n"); take_entry(value)
  fi
}

inline act() {
  if
  :: step == sign -> printf("%e signs ", NAME(here)); say(value); printf("\n"); sign_entry(value)
  :: step == give_up -> sign_note()
  :: step == receive -> deliver()
  :: step == open -> printf("%e looks at the files\n", NAME(here)); look()
#if CHEAT
  :: step == offend ->
     printf("%e receives an illegal entry\n", NAME(here));
     next = memory[here] & ~EVIDENCE_BITS | OURS << 8;
     save()
#endif
  :: else
  fi;
  if :: crashes -> crashes_left--; stop() :: else fi
}

/* Something else is about to write this device's files, while its program runs or while it does not. */
inline touch() {
  if
  :: !stopped[here] -> d_step { printf("%e stops\n", NAME(here)); stop() }
  :: skip
  fi;
  touched[here] = touched[here] | files
}

inline damage(file) {
  if
  :: file & NOTE(ANN) -> file = file & ~NOTE(ANN); printf("Ann's note goes bad")
  :: file & NOTE(OTHER) -> file = file & ~NOTE(OTHER); printf("The other's note goes bad")
  :: EVIDENCE(file) -> file = file & ~EVIDENCE_BITS; printf("The evidence goes bad")
  :: CHAIN(file) != START ->
     value = CHAIN(file);
     do
     :: PARENT(value) != START -> value = PARENT(value)
     :: break
     od;
     if
     :: value != CHAIN(file) && !STRAYS(file) ->
        file = file & ~CHAIN_BITS | PARENT(value) | CHAIN(file) << 16 | LENGTH(value) + 1 << 24;
        printf("Entry %d goes bad", LENGTH(value))
     :: file = file & ~(CHAIN_BITS | STRAY_BITS) | PARENT(value); printf("Entries from %d on are lost", LENGTH(value))
     fi
  :: file = START; printf("All is lost")
  fi
}

inline spoil() {
  damage_left--;
  if
  :: files = TWIN; touch(); damage(twin[here]); printf(" in %e's twin\n", NAME(here))
  :: files = TRANSCRIPT; touch(); damage(transcript[here]); printf(" in %e's transcript\n", NAME(here))
#if CHEAT
  :: files = TRANSCRIPT;
     touch();
     forge();
     transcript[here] = value;
     if :: RESIGNING -> transcript[here] = transcript[here] | NOTE(OTHER) :: skip fi;
     if :: knows_note -> transcript[here] = transcript[here] | NOTE(ANN) :: skip fi;
     printf("Mal's copy, of %d entries, replaces %e's transcript\n", LENGTH(value), NAME(here))
#endif
  fi
}

/* The first copy makes the second device, or a backup. A later one restores it, or syncs a folder. */
inline copy() {
  copies_left[ME]--;
  copied[ME] = true;
  exposed = CHEAT;
  if
  :: memory[here] -> if :: files = TWIN :: files = TRANSCRIPT :: files = TWIN + TRANSCRIPT fi; touch()
  :: else -> files = TWIN + TRANSCRIPT; memory[here] = START; stopped[here] = true
  fi;
  if
  :: files & TWIN ->
     twin[here] = twin[here ^ 1];
     printf("%e's twin is copied to %e\n", NAME((here ^ 1)), NAME(here))
  :: else
  fi;
  if
  :: files & TRANSCRIPT ->
     transcript[here] = transcript[here ^ 1];
     printf("%e's transcript is copied to %e\n", NAME((here ^ 1)), NAME(here))
  :: else
  fi
}

/* Whatever link there was drops, with all that was on its way, and a new one begins. */
inline link() {
  d_step {
    step = (linked -> 0 : dial);
    hang_up();
    linked = true;
    ends[ANN] = here;
    ends[OTHER] = value;
    inbox[OTHER] ! head, OURS;
    inbox[ANN] ! head, CHAIN(memory[value]);
    printf("%e and %e link\n", NAME(here), NAME(value))
  }
}

inline begin() {
  memory[here] = START;
  twin[here] = START;
  transcript[here] = START
}

active proctype world() {
  atomic {
    d_step { plant() };
    do
    :: game < GAMES - 1 -> game++
    :: break
    od;
    printf("Game %d: %e begins, and Ann's lead is %d\n", game, SEAT(TURN(START)), LEAD);
    d_step {
      here = 2;
      begin();
      here = 0;
      begin()
    };
    copies_left[ANN] = COPIES;
    copies_left[OTHER] = BOB_COPIES
  };
end:
  do
  :: atomic {
       !forfeited;
       if
       :: here = 0
       :: COPIES -> here = 1
       :: !CHEAT -> here = 2
       :: BOB_COPIES -> here = 3
       fi;
       if
       :: READY(here) && MAY_SIGN(memory[here], ME) ->
          step = sign;
          if
          :: value = CHILD(OURS, CHOICE(A))
          :: CHOICE(B) == B && CHILD(OURS, B) -> value = CHILD(OURS, B)
          fi
       :: RESIGNING && READY(here) && STAGE(OURS) != CLOSE && !(memory[here] & NOTE(ME)) -> step = give_up
       :: memory[here] && !READY(here) -> step = open
#if CHEAT
       :: READY(here) && !(ON_LINK && (BOTH_CLOSED(OURS) || OFFENCE(memory[here]))) -> step = receive; mal_sends()
       :: ON_LINK -> d_step { printf("The link drops\n"); hang_up() }
#else
       :: READY(here) && ON_LINK && len(inbox[ME]) > 0 -> step = receive
       :: ME == ANN && READY(here) && READY(2) -> value = 2; link()
       :: ME == ANN && READY(here) && READY(3) -> value = 3; link()
#endif
       :: ME == ANN && memory[here] && damage_left -> spoil()
       :: memory[here ^ 1] && copies_left[ME] -> copy()
       :: else
       fi;
       /* Once nothing more can touch these files, it changes nothing to look at them sooner. */
       step = (files && !copies_left[ME] && (ME != ANN || !damage_left) -> open : step);
       if
       :: step && step != dial && type != head && ME == ANN && crashes_left -> crashes = true
       :: skip
       fi;
       d_step {
         before = memory[here];
         news = false;
         act();
         if
         :: READY(here) && (news || memory[here] != before) ->
            list_games();
            if :: CHEAT && !forfeited -> verify() :: else fi
         :: else
         fi;
#if CHEAT
         withholds = withholds && linked;
#else
         if :: AT_REST -> check_agreement() :: else fi;
#endif
         busy = RESTS && step && step != give_up;
         here = 0;
         crashes = false;
         step = 0;
         type = 0;
         value = 0;
         files = 0
       }
     }
  od
}
