package shop;

import bank.Card;
import depot.*;

class Till {
    void sell(Card card, Receipt receipt, Crate crate) {
        card.scan();
        receipt.scan();
        crate.scan();
    }

    void refund(shop.Card card) {
        card.scan();
    }
}
