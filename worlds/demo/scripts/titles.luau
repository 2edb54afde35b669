--!strict
-- A title is a line under a name. Clients get it because it is declared a property.

local game = require("@tessera")

game.property("title", "public")

local TITLES: { [string]: string } = {
	warden = "Town warden",
	merchant = "Potions and arms",
	herald = "Keeper of the roll",
	registrar = "Guild registrar",
	smith = "Smith",
	banker = "Banker",
	postmaster = "Postmaster",
	auctioneer = "Auctioneer",
	trainer = "Trainer",
	foreman = "Quarry foreman",
	barrow_keeper = "Holds the vault shut",
}

for kind, title in TITLES do
	game.on_spawn(kind, function(me)
		me:set("title", title)
	end)
end
