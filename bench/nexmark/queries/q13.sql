SELECT auction, bidder, price, `time`, SIDE_LABEL(auction % 10000) AS label FROM bids
