; The two tables of a seal bind it, for a pile of any size: section 5 of SPEC.md.
; The keeper fills both tables with anything at all. The one assumption is that the hash has no collision.

(declare-sort Salt 0)
(declare-sort Hash 0)
(declare-const n Int)
(declare-fun by-slot (Int) Hash)
(declare-fun by-item (Int) Hash)

; H(label, game, pile, slot, item, salt), in one game and one pile. The label is true for "by-slot".
(declare-fun H (Bool Int Int Salt) Hash)
(define-fun collision ((label Bool) (s Int) (i Int) (x Salt) (t Int) (j Int) (y Salt)) Bool
  (and (= (H label s i x) (H label t j y)) (not (and (= s t) (= i j) (= x y)))))

; Which tables a referee checks.
(declare-const checks-by-slot Bool)
(declare-const checks-by-item Bool)
(define-fun holds ((slot Int) (item Int) (salt Salt)) Bool
  (and (<= 0 slot) (< slot n) (<= 0 item) (< item n)
       (=> checks-by-slot (= (by-slot slot) (H true slot item salt)))
       (=> checks-by-item (= (by-item item) (H false slot item salt)))))

; Any two openings that hold, and that are not themselves a collision of the hash.
(declare-const s Int) (declare-const i Int) (declare-const x Salt)
(declare-const t Int) (declare-const j Int) (declare-const y Salt)
(assert (and (holds s i x) (holds t j y)))
(assert (not (or (collision true s i x t j y) (collision false s i x t j y))))

(define-fun two-items-in-a-slot () Bool (and (= s t) (distinct i j)))
(define-fun one-item-in-two-slots () Bool (and (= i j) (distinct s t)))

; Each question is printed with the answer that it must get.
(push)
(assert (and checks-by-slot checks-by-item))
(push)
(echo "unsat: with both tables, a slot opens to two items, or an item from two slots")
(assert (or two-items-in-a-slot one-item-in-two-slots))
(check-sat)
(pop)
(echo "sat: with both tables, two slots open to two items")
(assert (and (distinct s t) (distinct i j)))
(check-sat)
(pop)

(push)
(echo "sat: with by_slot alone, one item opens from two slots")
(assert (and checks-by-slot (not checks-by-item) one-item-in-two-slots))
(check-sat)
(pop)

(push)
(echo "sat: with by_item alone, one slot opens to two items")
(assert (and checks-by-item (not checks-by-slot) two-items-in-a-slot))
(check-sat)
(pop)
