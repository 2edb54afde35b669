--!strict
-- The bank, the post office and the auction house, and deliveries from a web shop.

local game = require("@tessera")
local auction = require("./lib/auction")
local bank = require("./lib/bank")
local dialogue = require("./lib/dialogue")
local friends = require("./lib/friends")
local mail = require("./lib/mail")

dialogue.add("banker", { start = { text = "What you leave with me stays yours." } })
bank.setup({ npcs = { "banker" }, size = 32 })

dialogue.add("postmaster", { start = { text = "Letters and parcels, to anyone with a name." } })
mail.setup({ npcs = { "postmaster" }, postage = 1, is_ignoring = friends.is_ignoring })

dialogue.add("auctioneer", { start = { text = "Buying, or selling?" } })
auction.setup({ npcs = { "auctioneer" }, fee = 2, kinds = { "weapon", "body", "head", "feet", "other" } })

-- A web shop calls this with the order's number as the call's key, so a repeat delivers nothing more.
game.on_operator("deliver", {
	fields = { to = "text", item = "text", count = { kind = "integer", min = 1, max = 100 } },
}, function(order): ...game.Value
	local to = game.character(order.to)
	if not to then
		return false, `nobody is called "{order.to}"`
	elseif not game.item(order.item) then
		return false, `there is no item "{order.item}"`
	end
	local transaction: game.WorldTransaction = { reason = "web shop" }
	local letter = mail.enclose(transaction, {
		to = to,
		sender = "The web shop",
		subject = "Your purchase",
		create = { { item = order.item, count = order.count } },
	})
	game.transact(transaction)
	return { letter = letter }
end)
