SELECT auction, bidder, price * 0.908 AS euros, `time`, extra FROM bids
