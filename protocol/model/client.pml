/* An honest program: section 9 of SPEC.md. Each inline acts for the device `here`.

   Devices 0 and 1 are Ann's, and 2 and 3 are Bob's. A device whose files are 0 does not exist yet. */

int memory[4], twin[4], transcript[4];
bool stopped[4];  /* `memory` is then only what the promises remember of it */
byte touched[4];  /* which files something else has written since the program looked */
#define TWIN       1
#define TRANSCRIPT 2
#define READY(device) (memory[device] && !stopped[device] && !touched[device])

byte here;
bool crashes;  /* this step ends between its two writes */
#define ME   (here / 2)
#define PEER (1 - here / 2)
#define OURS CHAIN(memory[here])

mtype = { head, entry, note };
bool linked;
byte ends[2];     /* each seat's device on the link */
byte theirs[2];  /* what each seat takes the other's list to be; 0 before the head */
chan inbox[2] = [10] of { mtype, byte };
#define ON_LINK (linked && ends[ME] == here)
#define CAN_TELL (ON_LINK && theirs[ME] && (!crashes || !GUARD(write_first)))

/* An entry of the opponent's past the end of the chain shows that they hold what is missing. */
#define ANSWERED_STRAY(t, seat) (STRAYS(t) && LENGTH(LATEST(STRAYS(t), 1 - (seat))) >= FROM(t))
#define WAITS(t, seat) (GUARD(gap) && (GUARD(own_gap) -> ANSWERED_STRAY(t, seat) : STRAYS(t)))
#define MAY_SIGN(t, seat) (TURN(CHAIN(t)) == (seat) && !OFFENCE(t) && !WAITS(t, seat) && \
                           !(STAGE(CHAIN(t)) == CLOSE && STANDING(t, 1 - (seat)) && GUARD(stay_open)))

hidden int copies[3], next;
hidden byte line, best, length, rank, best_rank, c, j, junk;

inline hang_up() {
  linked = false;
  for (i : 0 .. 1) {
    ends[i] = 0;
    theirs[i] = 0;
    do
    :: len(inbox[i]) > 0 -> inbox[i] ? junk, junk
    :: else -> break
    od
  };
  skip
}

inline stop() {
  stopped[here] = true;
  if :: ON_LINK -> hang_up() :: else fi
}

/* Files */

#define HOLDS(t, x) (EXTENDS(CHAIN(t), x) || GUARD(step_over) && STRAYED(t, x))
#define STRAYED(t, x) (STRAYS(t) && EXTENDS(STRAYS(t), x) && LENGTH(x) >= FROM(t))
#define POOLED(x) (HOLDS(copies[0], x) || HOLDS(copies[1], x) || HOLDS(copies[2], x))
#define SHOWS(t, x) (EVIDENCE(t) && EXTENDS(x, EVIDENCE(t)))
#define RANK(x) ((GUARD(prefer_evidence) && (SHOWS(copies[0], x) || SHOWS(copies[1], x) || SHOWS(copies[2], x)) -> 4 : 0) + \
                 (GUARD(prefer_closed) && BOTH_CLOSED(x) -> 2 : 0) + \
                 (GUARD(prefer_answered) && LENGTH(LATEST(x, 1 - AUTHOR(CUT(x, split)))) > split -> 1 : 0))

/* Sets `next` to the merge of `copies`. Among equals the first copy wins. */
inline merge() {
  best = START;
  for (c : 0 .. 5) {
    line = (c % 2 -> STRAYS(copies[c / 2]) : CHAIN(copies[c / 2]));
    length = 0;
    do
    :: length < LENGTH(line) && POOLED(CUT(line, length + 1)) -> length++
    :: else -> break
    od;
    line = (line -> CUT(line, length) : START);
    if
    :: FORKED(line, best) ->
       part(line, best);
       PROMISE(no_forfeit, GUARD(no_blame));
       best = (RANK(line) > RANK(best) -> line : best)
    :: else -> best = (EXTENDS(line, best) -> line : best)
    fi
  };
  next = best;
  for (c : 0 .. 2) {
    next = next | copies[c] & NOTES;
    if
    :: EVIDENCE(copies[c]) && !OFFENCE(next) -> next = next & ~EVIDENCE_BITS | copies[c] & EVIDENCE_BITS
    :: else
    fi;
    if
    :: LENGTH(STRAYS(copies[c])) > LENGTH(best) + 1 && LENGTH(STRAYS(copies[c])) > LENGTH(STRAYS(next)) ->
       next = next & ~STRAY_BITS | STRAYS(copies[c]) << 16 |
              (FROM(copies[c]) > LENGTH(best) + 1 -> FROM(copies[c]) : LENGTH(best) + 2) << 24
    :: else
    fi
  };
  skip
}

/* Writes `next` to the twin, and then to the transcript. */
inline save() {
  next = (BOTH_CLOSED(CHAIN(next)) && GUARD(void_note) -> next & ~NOTES : next);
  twin[here] = (GUARD(twice) && (GUARD(write_first) || !crashes) -> next : twin[here]);
  if
  :: crashes ->
     printf("  and crashes before the second write\n")
  :: else ->
     transcript[here] = next;
     memory[here] = next
  fi
}

/* A merge that brings only entries of the other's list leaves the link up. */
#define LISTED(t) (theirs[ME] && EXTENDS(theirs[ME], CHAIN(t)))
#define ONLY_THEIRS(t, before) (LISTED(t) && ((t) & NOTES) == ((before) & NOTES))

/* Opening, linking and every write begin here, if the files are not as the program left them. */
inline look() {
  copies[0] = (stopped[here] -> START : memory[here]);
  copies[1] = (GUARD(twin_first) -> twin[here] : transcript[here]);
  copies[2] = (GUARD(twin_first) -> transcript[here] : twin[here]);
  merge();
  next = (GUARD(merge_files) || stopped[here] -> next : memory[here]);
  watch_merge();
  if :: ON_LINK && next != memory[here] && !ONLY_THEIRS(next, memory[here]) && GUARD(start_again) -> hang_up() :: else fi;
  if :: GUARD(mend) -> save() :: else -> memory[here] = next fi;
  stopped[here] = false;
  touched[here] = (crashes -> touched[here] & TRANSCRIPT : 0);
  if :: CAN_TELL -> tell_entries(next, true) :: else fi
}

/* Makes `x` the end of the chain in `next`. Strays may then follow it again. */
inline advance(x) {
  next = next & ~CHAIN_BITS | x;
  if
  :: STRAYS(next) && GUARD(rejoin) ->
     copies[0] = next;
     copies[1] = START;
     copies[2] = START;
     merge();
     if :: CHAIN(next) != x && ON_LINK && !LISTED(next) && GUARD(start_again) -> hang_up() :: else fi
  :: else
  fi
}

/* The link */

inline tell(type, value) {
#if CHEAT
  mal_learns(type, value)
#else
  assert(len(inbox[PEER]) < 10);
  inbox[PEER] ! type, value
#endif
}

inline tell_notes(t) {
  for (j : ANN .. OTHER) {
    if :: t & NOTE(j) -> tell(note, j) :: else fi
  };
  skip
}

inline tell_entries(t, is_checked) {
  part(CHAIN(t), theirs[ME]);
  if
  :: split <= LENGTH(CHAIN(t)) &&
     (split > LENGTH(theirs[ME]) || AUTHOR(CUT(CHAIN(t), split)) == PEER && GUARD(hand_back) || !is_checked) ->
     for (j : split .. LENGTH(CHAIN(t))) { tell(entry, CUT(CHAIN(t), j)) };
     theirs[ME] = CHAIN(t)
  :: else
  fi
}

inline take_head(list) {
  theirs[ME] = list;
  if :: GUARD(notes_first) -> tell_notes(memory[here]) :: else fi;
  tell_entries(memory[here], GUARD(compare_lists));
  if :: !GUARD(notes_first) -> tell_notes(memory[here]) :: else fi
}

inline take_note(seat) {
  next = memory[here] | (STAGE(OURS) != CLOSE || GUARD(late_note) -> NOTE(seat) : 0);
  save()
}

inline take_entry(x) {
  next = memory[here];
  if
  :: EXTENDS(OURS, x) || OFFENCE(next) || BOTH_CLOSED(OURS) && GUARD(stay_closed)
  :: else ->
     theirs[ME] = (PARENT(x) == theirs[ME] || !GUARD(keep_list) -> x : theirs[ME]);
     if
     :: PARENT(x) == OURS -> advance(x)
     :: !EXTENDS(OURS, PARENT(x)) -> hang_up()
     :: else ->
        if
        :: AUTHOR(x) == ME && GUARD(yield) -> printf("  and yields\n"); advance(x)
        :: else ->
           printf("  which is an offence\n");
           PROMISE(no_forfeit, CHEAT);
           next = next & ~EVIDENCE_BITS | CUT(OURS, LENGTH(x)) << 8
        fi
     fi
  fi;
  PROMISE(kept, !BOTH_CLOSED(OURS) || CHAIN(next) == OURS);
  save();
  if :: CAN_TELL -> tell_entries(next, true) :: else fi
}

/* Signing */

#define CHOICE(move) (STAGE(OURS) == CLOSE -> A : \
                     (memory[here] & NOTE(PEER) -> CLAIM : (memory[here] & NOTE(ME) -> RESIGN : move)))

inline sign_entry(x) {
  next = memory[here];
  advance(x);
  save();
  if :: CAN_TELL -> tell_entries(next, GUARD(compare_later)) :: else fi
}

inline sign_note() {
  judge(memory[here]);
  if
  :: result != ME || !GUARD(keep_win) ->
     printf("%e resigns\n", NAME(here));
     next = memory[here] | NOTE(ME);
     save();
     if :: CAN_TELL -> tell(note, ME) :: else fi
  :: else
  fi
}
