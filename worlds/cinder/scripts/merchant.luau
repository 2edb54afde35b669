--!strict
-- The merchant trades each item that has a price in items.csv.

local game = require("@tessera")
local shop = require("./lib/shop")

local wares: { shop.Ware } = {}
for _, item in game.keys("items") do
	local prices: { buy: number?, sell: number? }? = game.data("items", item)
	if prices then
		table.insert(wares, { item = item, buy = prices.buy, sell = prices.sell })
	end
end

shop.add("merchant", { title = "Tobb's stall", wares = wares })
