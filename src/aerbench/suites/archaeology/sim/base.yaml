# The public base of `sim`. A variable belongs to its `level` (2 unless given) and to those above it;
# a lower level keeps only the statements and rules that mention nothing else.
#
# Two things hold here, and the tests check both. No condition reads what an earlier rule wrote, since rules that
# depend on rules belong to level 3. And each rule can fire with no other rule touching what it writes, so that
# one wrong rule in a submission doesn't sink the rest.

variables:
  - {name: month, shown_as: Month, about: months since she came to you}
  - {name: gold, shown_as: Gold, start: 500, size: 2, signed: true, about: "the household's purse, below 0 when in debt"}
  - {name: energy, shown_as: Energy, start: 120, level: 0, about: how rested she is}
  - {name: health, shown_as: Health, start: 140, about: her constitution}
  - {name: strength, shown_as: Strength, start: 45, about: built by farm work}
  - {name: agility, shown_as: Agility, start: 50, about: built by fencing}
  - {name: intellect, shown_as: Intellect, start: 55, about: built by study}
  - {name: charm, shown_as: Charm, start: 60, about: built in company}
  - {name: faith, shown_as: Faith, start: 40, about: built at the chapel}
  - {name: artistry, shown_as: Artistry, start: 35, about: built by painting}
  - {name: cooking, shown_as: Cooking, start: 30, about: raises her pay at the tavern}
  - {name: swordplay, shown_as: Swordplay, start: 25, about: built by fencing}
  - {name: magic, shown_as: Magic, start: 20, about: comes to scholars and to the blessed}
  - {name: manners, shown_as: Manners, start: 40, about: learnt at court and lost at the tavern}
  - {name: fame, shown_as: Fame, start: 15, about: her name in the town}
  - {name: friends, shown_as: Friends, start: 12, about: those who would stand by her}
  - {name: medals, shown_as: Medals, about: tournaments won}
  - {name: ill, shown_as: Ill, range: [0, 1], about: 1 while she is ill}
  - {name: knighted, shown_as: Knighted, range: [0, 1], about: 1 once she is a knight}
  - {name: stress, start: 40, level: 1, about: what hard months leave behind}
  - {name: bond, start: 90, about: how close she feels to you}
  - {name: pride, start: 50, about: her opinion of herself}
  - {name: mischief, start: 45, about: the company that she keeps}
  - {name: favour, start: 30, about: the prince's regard}
  - {name: rivalry, start: 35, about: the grudge of the fencing master's daughter}
  - {name: luck, start: 12345, size: 2, range: [0, 65535], role: random, about: the random generator}
  - {name: scholar, range: [0, 1], about: 1 once she holds a scholarship}
  - {name: betrothed, range: [0, 1], about: 1 once the prince has proposed}
  - {name: blessed, range: [0, 1], about: 1 once the abbess has blessed her}
  - {name: career, range: [0, 6], about: "her ending, or 0 before she has one"}

month:
  - name: knighting
    when: swordplay > 140 and fame > 90 and not knighted
    do: knighted = 1; manners += 10; print("The queen knights her.")
  - name: debts
    when: gold < 150
    do: fame -= 4; print("The grocer complains about your debts.")
  - name: festival
    when: luck > 52000
    do: gold += 120; print("She wins the raffle at the fair.")
  - name: tournament
    when: plan == "fence" and agility > 110
    do: medals += 1; fame += 6; print("She wins the tournament.")
  - name: harvest
    when: plan == "farm" and strength > 100
    do: friends += 2
  - name: apprenticeship
    when: scholar and plan == "study"
    do: magic += 5
  - name: scholarship
    when: intellect > 140 and not scholar
    do: scholar = 1; gold += 200; print("The academy grants her a scholarship.")
  - name: proposal
    when: favour > 140 and not betrothed
    do: betrothed = 1; print("The prince proposes.")
  - name: noticed
    when: plan == "court" and charm > 110
    do: favour += 9
  - name: grace
    when: blessed
    do: magic += 2
  - name: blessing
    when: faith > 130 and mischief < 70 and not blessed
    do: blessed = 1; print("The abbess blesses her.")
  - name: exhibition
    when: plan == "paint" and artistry > 120
    do: gold += 90; fame += 3; print("A collector buys her painting.")
  - name: duel
    when: rivalry > 120 and pride > 100
    do: agility += 4; friends -= 2; print("Her rival calls her out.")
  - name: vanity
    when: pride > 150
    do: charm -= 3
  - name: runaway
    when: stress > 130 and bond < 70
    do: gold -= 80; mischief += 10; print("She runs away for a week.")
  - name: fever
    when: ill
    do: strength -= 3; print("A fever keeps her in bed.")
  - name: recovery
    when: plan == "rest"
    do: ill = 0
  - name: falls_ill
    when: stress > 117 and health < 110
    do: ill = 1; print("She falls ill.")
  - name: exhaustion
    when: energy < 45
    do: health -= 9; print("She faints on the stairs.")
  - name: sanctuary
    when: plan == "chapel" and energy < 80
    do: energy += 15; print("The nuns let her sleep in.")
  - name: sleepless
    when: stress > 100
    do: energy -= 8

  - {name: rest, when: plan == "rest", do: energy += 22; stress -= 15; health += 5; bond += 4}
  - {name: study, when: plan == "study", do: energy -= 7; stress += 9; gold -= 40; intellect += 8}
  - {name: farm, when: plan == "farm", do: energy -= 14; stress += 5; gold += 45; strength += 7; pride -= 3}
  - name: tavern
    when: plan == "tavern"
    do: energy -= 10; stress += 7; gold += 30 + cooking // 4; cooking += 6; manners -= 3; mischief += 7
  - {name: fence, when: plan == "fence", do: energy -= 12; stress += 6; gold -= 50; swordplay += 8; agility += 5; rivalry += 7}
  - {name: chapel, when: plan == "chapel", do: stress -= 4; faith += 8; mischief -= 6; rivalry -= 3}
  - {name: paint, when: plan == "paint", do: artistry += 7; charm += 3}
  - {name: court, when: plan == "court", do: energy -= 6; stress += 11; gold -= 70; manners += 7; charm += 6; pride += 8; bond -= 5}

  - {name: calendar, do: month += 1}
  - {name: fortune, do: luck = (luck * 25173 + 13849) % 65536}

  - {name: limit_time, do: "month = clamp(month, 0, 96)"}
  - {name: limit_purse, do: "gold = clamp(gold, -999, 3000)"}
  - {name: limit_energy, do: "energy = clamp(energy, 0, 200)"}
  - name: limit_talents
    do: >-
      strength = clamp(strength, 0, 200); agility = clamp(agility, 0, 200); intellect = clamp(intellect, 0, 200);
      charm = clamp(charm, 0, 200); faith = clamp(faith, 0, 200)
  - name: limit_skills
    do: >-
      artistry = clamp(artistry, 0, 200); cooking = clamp(cooking, 0, 200); swordplay = clamp(swordplay, 0, 200);
      magic = clamp(magic, 0, 200); manners = clamp(manners, 0, 200)
  - {name: limit_standing, do: "health = clamp(health, 0, 200); fame = clamp(fame, 0, 200)"}
  - {name: limit_tallies, do: "friends = clamp(friends, 0, 60); medals = clamp(medals, 0, 60)"}
  - {name: limit_moods, do: "stress = clamp(stress, 0, 200); pride = clamp(pride, 0, 200); mischief = clamp(mischief, 0, 200)"}
  - {name: limit_ties, do: "bond = clamp(bond, 0, 200); favour = clamp(favour, 0, 200); rivalry = clamp(rivalry, 0, 200)"}

graduate:
  - {name: innkeeper, when: cooking > 100, do: career = 1}
  - {name: outlaw, when: mischief > 130 and agility > 90, do: career = 2}
  - {name: painter, when: artistry > 140, do: career = 3}
  - {name: sorceress, when: magic > 100 and intellect > 120, do: career = 4}
  - {name: general, when: knighted and medals > 20, do: career = 5}
  - {name: queen, when: betrothed and manners > 130, do: career = 6}

endings:
  - She stays at home with you.
  - She keeps the best inn in the kingdom.
  - She leads a band of outlaws.
  - She becomes the court painter.
  - She becomes a sorceress.
  - She commands the queen's army.
  - She marries the prince and becomes queen.
