# The public base of `events`. An entry belongs to its `level` (2 unless given) and to those above it.
counters:
  - {name: stores, shown_as: Stores, start: 90, level: 0, about: food in the cellar}
  - {name: coins, shown_as: Coins, start: 110, about: the till}
  - {name: renown, shown_as: Renown, start: 70, about: the inn's name on the road}
  - {name: danger, shown_as: Danger, start: 80, about: how bold the outlaws are}
  - {name: tales, shown_as: Tales, start: 60, about: what there is to tell by the fire}
  - {name: goodwill, start: 100, about: the village's regard}

flags:
  - {name: lamp, level: 1, about: 1 while the lamp is lit}
  - {name: gate, about: 1 while the gate is barred}
  - {name: lodger, about: 1 while the stranger lodges here}
  - {name: debt, about: 1 while the miller is owed}

# In order of priority. `needs` is a flag, or a counter's threshold; `adds` are to counters; `sets` is a flag's new
# value; `then` is the sequel that it leaves pending. A lower level drops what mentions anything that it lacks.
events:
  - {name: lamp_out, signal: dawn, needs: [lamp], adds: {stores: -3}, sets: {lamp: 0}, level: 1, says: The lamp is put out.}
  - {name: foragers, signal: dawn, needs: [stores < 70], adds: {stores: 14}, level: 0, says: The foragers go out.}
  - {name: breakfast, signal: dawn, adds: {stores: -6, coins: 5}, level: 0, says: Breakfast is served.}
  - {name: raid, signal: dusk, needs: [danger > 120, not gate], adds: {coins: -18}, then: pursuit, says: Outlaws raid the yard.}
  - {name: lamp_lit, signal: dusk, needs: [not lamp], adds: {stores: -2}, sets: {lamp: 1}, level: 1, says: The lamp is lit.}
  - {name: supper, signal: dusk, adds: {stores: -9, renown: 3}, level: 0, says: Supper is served.}
  - {name: stranger, signal: knock, needs: [lamp], once: true, sets: {lodger: 1}, then: letter, says: A stranger asks for a room.}
  - {name: bailiff, signal: knock, needs: [debt, coins > 90], adds: {coins: -22}, sets: {debt: 0}, says: The bailiff collects.}
  - {name: pedlar, signal: knock, adds: {stores: 7, coins: -8}, level: 0, says: A pedlar calls.}
  - {name: alarm, signal: bell, needs: [danger > 100], adds: {goodwill: -6}, sets: {gate: 1}, says: The gate is barred.}
  - {name: wedding, signal: bell, needs: [goodwill > 125], once: true, adds: {renown: 16}, then: feast, says: A wedding party arrives.}
  - {name: alms, signal: bell, adds: {stores: -4, goodwill: 7}, level: 0, says: Alms are given.}
  - {name: flood, signal: storm, needs: [stores > 115], adds: {stores: -19}, then: repairs, level: 0, says: The cellar floods.}
  - {name: shelter, signal: storm, needs: [lamp, not gate], adds: {coins: 13, stores: -5}, level: 1, says: Travellers shelter here.}
  - {name: credit, signal: market, needs: [coins < 65, not debt], adds: {stores: 17}, sets: {debt: 1}, says: The miller gives credit.}
  - {name: prize, signal: market, needs: [renown > 110], once: true, adds: {coins: 21}, says: The ale wins a prize.}
  - {name: buying, signal: market, adds: {stores: 11, coins: -9}, level: 0, says: The cart comes back full.}
  - {name: arrest, signal: patrol, needs: [lodger], adds: {danger: -15}, sets: {lodger: 0}, then: reward, says: The stranger is arrested.}
  - {name: all_clear, signal: patrol, needs: [gate], adds: {danger: -8}, sets: {gate: 0}, says: The gate is opened.}
  - {name: duke, signal: coach, needs: [renown > 95, not debt], once: true, adds: {goodwill: 12}, says: The duke dines here.}
  - {name: passengers, signal: coach, adds: {stores: -7, danger: 9}, level: 0, says: The coach sets down its passengers.}

# One that is pending fires on the next signal, whatever that is, and no event does. Sequels have a counter to
# themselves, so that a mistake in one doesn't cost each event that it holds back.
sequels:
  - {name: pursuit, adds: {tales: 12}, then: reward, says: The watch gives chase.}
  - {name: letter, adds: {tales: 10}, says: A sealed letter comes.}
  - {name: feast, adds: {tales: 16}, says: The feast goes on all night.}
  - {name: repairs, adds: {tales: -11}, says: The mason comes.}
  - {name: reward, adds: {tales: 7}, says: A reward is paid.}
