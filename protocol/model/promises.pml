/* The promises, with their conditions, and what the model remembers in order to check them.
   No program reads any of it. README.md says each in words. */

bool resigned[2];  /* that seat has signed and stored a note */
bool copied[2];    /* it has a second device, a backup or a synced folder */
bool forgot[2];    /* both files of a stopped program lost the same record */
bool exposed;      /* Ann has copies, or so lost an entry of hers with no answer left past it */
#define WENT_BACK(seat) (copied[seat] || forgot[seat])

int proof[2];      /* the records by which that seat was first shown its best win or draw */
byte shown[2];     /* what that result is worth */
byte shown_on[2];
bool diverted[2];  /* that device has since left the chain of the proof for another */

/* What Mal has been sent. */
int known[5];
bool knows_note;
bool withholds;    /* her list on this link leaves out an entry of Ann's that she was sent */
bool forfeited;    /* she has used that to get two entries for one place, which ends the search */
#define KNOWN(x) (known[(x) / 30] >> (x) % 30 & 1)
#define CAN_CLAIM (knows_note || !GUARD(signed_claim))
#define CAN_MAKE(x) ((LATEST(x, ANN) == START || KNOWN(LATEST(x, ANN))) && (QUITTER(x) != ANN || CAN_CLAIM))

hidden int both, seen;
hidden byte k, sibling, notes;
hidden byte news;  /* this step changed what a device or Mal holds */

inline mal_learns(type, value) {
  if
  :: type == note && value == ANN && !knows_note -> knows_note = true; news = true
  :: type == entry && AUTHOR(value) == ANN && !KNOWN(value) ->
     news = true;
     for (k : A .. CLAIM) {
       sibling = CHILD(PARENT(value), k);
       if
       :: sibling && sibling != value && KNOWN(sibling) ->
          printf("  Mal now holds two entries of Ann's for one place\n");
          PROMISE(no_forfeit, exposed && withholds && CONDITION(handed_back));
          forfeited = true
       :: else
       fi
     };
     known[value / 30] = known[value / 30] | 1 << value % 30
  :: else
  fi
}

#define IN_A_FILE(x) (EXTENDS(CHAIN(twin[here]), x) || STRAYED(twin[here], x) || \
                      EXTENDS(CHAIN(transcript[here]), x) || STRAYED(transcript[here], x))

/* `next` is about to be written over `copies`. */
inline watch_merge() {
  if
  :: stopped[here] && touched[here] == TWIN + TRANSCRIPT ->
     for (k : 1 .. LENGTH(OURS)) {
       if
       :: !IN_A_FILE(CUT(OURS, k)) ->
          forgot[ME] = true;
          exposed = exposed || CHEAT && AUTHOR(CUT(OURS, k)) == ANN && !ANSWERED_STRAY(next, ANN)
       :: else
       fi
     };
     forgot[ME] = forgot[ME] || (memory[here] & (NOTES | EVIDENCE_BITS) & ~(twin[here] | transcript[here])) != 0
  :: else
  fi;
  for (k : 0 .. 2) {
    seen = copies[k];
    PROMISE(kept, (seen & NOTES & ~next) == 0 && (!OFFENCE(seen) || OFFENCE(next)));
    PROMISE(kept, !BOTH_CLOSED(CHAIN(seen)) || BOTH_CLOSED(CHAIN(next)) || OFFENCE(next));
    PROMISE(kept, EXTENDS(CHAIN(next), CHAIN(seen)) || FORKED(CHAIN(next), CHAIN(seen)) &&
                  (EXTENDS(CHAIN(next), LATEST(CHAIN(seen), PEER)) || CHEAT || WENT_BACK(PEER) && CONDITION(one_went_back)))
  };
  skip
}

#define PROVED proof[ME]
#define HAS_PROOF(t) (EXTENDS(CHAIN(t), CHAIN(PROVED)) && (!OFFENCE(PROVED) || OFFENCE(t)) && \
                      ((PROVED & NOTES & ~(t)) == 0 || BOTH_CLOSED(CHAIN(t))))
#define GAVE_UP(t) (RESIGNED(t, ME) && !RESIGNED(PROVED, ME))

/* `result` is that of the transcript t. */
inline check_stands(t) {
  PROMISE(stands,
    WORTH(result, ME) >= shown[ME] ||
    shown[ME] == 1 && GAVE_UP(t) ||
    !HAS_PROOF(t) && (here != shown_on[ME] || forgot[ME] && CONDITION(one_file_left)) ||
    WENT_BACK(ME) && !OFFENCE(PROVED) && (
      GAVE_UP(t) && (QUITTER(CHAIN(t)) == ME || !CLOSED(CHAIN(t), PEER)) && CONDITION(no_stale_note) ||
      diverted[ME] && !HAS_PROOF(t) && CONDITION(no_stale_move) ||
      STANDING(PROVED, PEER) && CLOSED(CHAIN(t), ME) && CONDITION(no_stale_close)))
}

/* The player looks at this device's list of games. */
inline list_games() {
  resigned[ME] = resigned[ME] || (memory[here] & NOTE(ME)) != 0;
  diverted[ME] = diverted[ME] || shown[ME] && here == shown_on[ME] && FORKED(OURS, CHAIN(PROVED));
  judge(memory[here]);
  check_stands(memory[here]);
  PROMISE(forced, STAGE(OURS) != LAST_TILE || RICHER(GAP(OURS) + SWING(OURS)) != ME || resigned[ME] || result == ME);
  PROMISE(earned, OURS == START || BOARD(PARENT(OURS)) == NONE || BOARD(PARENT(OURS)) == BOARD(OURS));
  if
  :: WORTH(result, ME) > shown[ME] ->
     printf("  %e is shown a %e\n", NAME(here), (result == DRAW -> draw : win));
     shown[ME] = WORTH(result, ME);
     shown_on[ME] = here;
     diverted[ME] = false;
     if
     :: OFFENCE(memory[here]) -> PROVED = EVIDENCE(memory[here]) | memory[here] & EVIDENCE_BITS
     :: else -> PROVED = memory[here] & NOTES | (STANDING(memory[here], PEER) && STAGE(OURS) != CLOSE -> START : OURS)
     fi
  :: else
  fi
}

#define CARRIES(x, seat) (BOARD(LATEST(x, seat)) == BOARD(x) || !GUARD(loser_signed))
#define CONFIRMED(x) (CARRIES(x, ANN) && (BOARD(x) != DRAW || CARRIES(x, OTHER)))

/* A third party verifies each copy that Mal can make: alone, and then beside this device's. */
inline verify() {
  for (node : START .. nodes[game]) {
    if
    :: CAN_MAKE(node) ->
       for (notes : 0 .. 3) {
         if
         :: knows_note || notes % 2 == 0 ->
            seen = node | notes << 27;
            judge(seen);
            PROMISE(earned, resigners % 2 == 0 || resigned[ANN]);
            PROMISE(confirmed,
              resigners || result == ANN || result == NONE || !CONFIRMED(node) || BOARD(OURS) == result ||
              WENT_BACK(ANN) && !EXTENDS(OURS, LATEST(node, ANN)));
            if
            :: FORKED(node, OURS) ->
               part(node, OURS);
               PROMISE(no_forfeit, AUTHOR(CUT(node, split)) == OTHER || exposed && CONDITION(no_stale_file))
            :: !FORKED(node, OURS) && shown[ANN] ->
               both = (memory[here] | seen) & ~CHAIN_BITS | (EXTENDS(node, OURS) -> node : OURS);
               judge(both);
               check_stands(both)
            :: else
            fi
         :: else
         fi
       }
    :: else
    fi
  };
  skip
}

#define ANNS memory[ends[ANN]]
#define BOBS memory[ends[OTHER]]
#define AT_REST (linked && len(inbox[ANN]) + len(inbox[OTHER]) == 0 && READY(ends[ANN]) && READY(ends[OTHER]) && \
                 !MAY_SIGN(ANNS, ANN) && !MAY_SIGN(BOBS, OTHER))

/* Two honest programs are linked, and neither has anything left to send or to sign. */
inline check_agreement() {
  judge(BOBS);
  k = result;
  judge(ANNS);
  if
  :: CHAIN(ANNS) == CHAIN(BOBS) && STAGE(CHAIN(ANNS)) == CLOSE && k == result ->
     PROMISE(final, WENT_BACK(ANN) || WENT_BACK(OTHER) || !resigned[ANN] && !resigned[OTHER] ||
                    result == (!resigned[ANN] -> ANN : (!resigned[OTHER] -> OTHER : DRAW)))
  :: else ->
     printf("Nothing is left to send or to sign\n");
     part(CHAIN(ANNS), CHAIN(BOBS));
     PROMISE(agree, WENT_BACK(ANN) && WENT_BACK(OTHER) && CONDITION(one_can_yield) && (
       FORKED(CHAIN(ANNS), CHAIN(BOBS)) && BOTH_CLOSED(CHAIN(memory[ends[AUTHOR(CUT(CHAIN(ANNS), split))]])) ||
       ANSWERED_STRAY(ANNS, ANN) || ANSWERED_STRAY(BOBS, OTHER)))
  fi
}
